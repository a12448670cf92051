<?xml version="1.0"?>
<message rate="0.5"><!-- one row -->
  <row><field name="depth">1,5</field><field name="soil">&#99;l<![CDATA[ay]]></field><field name="day"/><field name="wet">yes</field></row>
  <weights version="1"><network>0.5 -1 2e-3</network></weights>
</message>

<!-- A lesson for `netling serve` with a new 2,2,1 network; see docs/serving.md. -->
<message rate="0.1" momentum="0.5" epochs="2000">
  <row><field name="x1">0</field><field name="x2">0</field><field name="y1">0</field></row>
  <row><field name="x1">0</field><field name="x2">1</field><field name="y1">1</field></row>
  <row><field name="x1">1</field><field name="x2">0</field><field name="y1">1</field></row>
  <row><field name="x1">1</field><field name="x2">1</field><field name="y1">0</field></row>
</message>

"""What the suites share: calling Netling, data, clocks and reports."""

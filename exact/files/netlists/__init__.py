"""Combinational circuits as targets. Each reader gives a `netlist`, and that gives the target."""

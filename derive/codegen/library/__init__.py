"""Writes `numeric/generated`: a table names each routine's formula, and the rest is computed.

`routines` says what a row of the table holds, `binding` puts its formula in terms of its arguments,
`printing` turns that into Python, and `folder` compares or writes the files.
"""

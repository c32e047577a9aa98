"""The search for problems. docs/problem-methods.md explains the ideas; this is a map of the code.

Other packages use `search` (the entry point), `problem`, `naming`, `slices` and `grid`.

The search in slices, in the order in which it runs:
    columns     which columns can be a cause
    cells       the rows added up by period and by those columns
    families    the slices to try: each value, and each pair of values
    local       the steps below, first for all the defects and then for each mode
    explain     finds the best lead, adds it to the `model`, and looks again
                `stretches`, `levels` and `lots` each propose one kind of `leads`
    drift       joins the steps of a slice that rose gradually
    measure     turns a lead into a problem with plain sums, and names what is `alike`

The whole line and single modes: `series` and `weekdays` find their problems, and `blame` drops those already explained.

The statistics: `comparison` weighs the evidence, given the `noise` between periods and the `spread` between lots.
"""

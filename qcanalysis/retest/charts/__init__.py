"""Figures of the retest results. Sections give them their findings."""

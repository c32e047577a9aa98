"""The PyMC fits. They run in a process of their own, and only `models` imports PyMC."""

"""AppTest runs a script, and dashboard.py only defines its app."""

from dashboard import main

main()

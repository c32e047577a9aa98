"""AppTest runs a script, and dashboard.py only defines its app."""

from dashboard import main

if __name__ == "__main__":  # the sampling process imports the running script
    main()

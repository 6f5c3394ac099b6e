"""Where are we, and what comes next?"""

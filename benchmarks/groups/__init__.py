"""One module for each group of jobs. Each has a list, JOBS."""

"""The planner and the dispatcher."""

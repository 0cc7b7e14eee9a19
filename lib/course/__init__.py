"""Running notebooks, and what a notebook uses to show and record its results.

Nothing is imported here, so that the command starts without torch.
"""

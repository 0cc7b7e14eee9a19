"""A folder for each paper, with all of it that is not the method. `registry` finds them."""

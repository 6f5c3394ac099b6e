"""The step protocol: the tasks of each state, and the evidence that ends them."""

"""What all the papers share: padding-free batches, the training loop, neighbours and devices."""

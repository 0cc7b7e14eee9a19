"""What all the papers share: padding-free batches, training, neighbours and the stage cache."""

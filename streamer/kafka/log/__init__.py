"""The facts topic. All facts go to partition 0: each worker applies them all, and one order needs one offset."""

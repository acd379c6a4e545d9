"""The facts topic, which every worker follows."""

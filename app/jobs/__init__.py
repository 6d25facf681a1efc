"""Background work: the worker, and the child process that runs a model."""

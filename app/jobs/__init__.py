"""Background work: the workflow that does a job, the worker that runs it, and the model process."""

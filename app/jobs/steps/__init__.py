"""What each kind of job does. These modules run in the model process."""

"""How each method of `app.models.methods` trains and predicts. These modules run in the model process."""

web: stancelab serve --no-browser --port "${PORT:-8501}"

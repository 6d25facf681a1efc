web: stancelab serve --no-browser --host 0.0.0.0 --port "${PORT:-8501}"

"""Prints this machine's device for a worker, which would keep torch in memory if it looked for itself."""

import json
import sys

from app.errors import describe

if __name__ == "__main__":
    try:
        from stance_engine.backbone.device import device_name, has_gpu

        print(json.dumps([device_name(), has_gpu()]))
    except Exception as error:
        sys.exit(describe(error))

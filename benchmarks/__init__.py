"""Speed and accuracy, measured beside other tools. Run from the root of the repository."""

import os

# As the command and the add-ins have it. Idle threads spin, and that would count as CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

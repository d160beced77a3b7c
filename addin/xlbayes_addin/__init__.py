"""The hosts: Excel, LibreOffice Calc and the command line. The process of each starts here, before numpy."""

import os

# Our matrices are small. Threads for them spin on cores that other work needs, and on a busy machine they
# make a ranking's 0.1 s of arithmetic take 1 s.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

"""The algorithms and metrics of ML Primer, in NumPy.

Modules, classes and parameters are named as in scikit-learn. What only
teaching needs is in `primer_lib.course`.
"""

from primer_lib._pickles import forward_moved_modules

forward_moved_modules()

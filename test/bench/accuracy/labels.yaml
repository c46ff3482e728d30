# Model-labelled classes of the blocks on the false-alarm corpus. docs/accuracy.md defines the classes.
#
# ecosystem:package:
#   - [path glob, rule glob, real or false, reason]
#
# A package's first label that fits applies. A block that no label fits counts as false.

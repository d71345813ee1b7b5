# Sampling and protocol logging are deprecated, and Lotse offers neither.
server:
  - logging-set-level
  - tools-call-with-logging
  - tools-call-sampling

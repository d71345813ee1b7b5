# Sampling and roots are deprecated, and Lotse offers neither.
server:
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots

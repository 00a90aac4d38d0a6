# Each needs a plugin to ask the client for input, which the plugin interface does not offer.
server:
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

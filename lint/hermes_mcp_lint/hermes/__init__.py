"""A pure model of Hermes: what one version does with one config. It touches no file or process."""

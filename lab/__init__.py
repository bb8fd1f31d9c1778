"""Black-box suites that judge gpudoctor by what real frameworks do."""

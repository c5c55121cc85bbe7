"""Makes this folder `crawlerhub.packaged_rules`, so that its tasks travel in a wheel or an egg."""

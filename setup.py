"""scrapyd-deploy builds its egg from this file. All else is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    license="MIT",  # old and new setuptools agree on no way to say it in pyproject.toml
    packages=[*find_packages(include=["crawlerhub*"]), "crawlerhub.packaged_rules"],
    package_dir={"crawlerhub": "crawlerhub", "crawlerhub.packaged_rules": "rules"},
)

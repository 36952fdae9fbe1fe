site_name: firemap
site_description: Daily wildfire probability maps, and how far to trust each model
strict: true
use_directory_urls: false  # so that the site also opens from a folder
exclude_docs: |
  pictures.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # it would be fetched from the internet
  palette: { primary: deep orange }
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - attr_list
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocs-jupyter: { include: ["*.ipynb"], execute: true, allow_errors: false, include_source: true, cache: false }
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
            docstring_section_style: list
            merge_init_into_class: true

nav:
  - Start:
      - index.md
      - tutorial.md
      - glossary.md
  - For the duty officer:
      - briefing.md
      - forecaster.md
      - dashboard.md
      - maps.md
  - For the analyst:
      - notebook.ipynb
      - python.md
      - estimators.md
      - review.md
      - own-models.md
      - replay.md
  - Running it:
      - setting-up.md
      - forecasts.md
      - daily.md
      - publishing.md
      - languages.md
      - sharing.md
      - scale.md
  - Your data:
      - inputs.md
      - positions.md
      - weather.md
      - geography.md
  - Methods:
      - methods.md
      - forecast-ranges.md
      - large-fires.md
      - fine-map.md
      - susceptibility.md
      - burned-area.md
      - count-and-size.md
      - aircraft.md
      - measurements.md
      - sources.md
  - Reference:
      - commands.md
      - study-file.md
      - reference.md
      - results.md
      - development.md

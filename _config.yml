title: ML Primer
author: The ML Primer authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, build, node_modules, venv]

execute:
  execute_notebooks: cache
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

# With this, each chapter has a button that opens it in Colab.
repository:
  url: ""  # https://github.com/OWNER/NAME

html:
  # Where you publish the site. A notebook installs the package from there.
  baseurl: ""  # https://OWNER.github.io/NAME
  extra_footer: Text under CC BY 4.0; code under the MIT licence.

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
  local_extensions:
    primer_site: book/_ext
  config:
    add_module_names: false
    autodoc_default_options:
      members: true
      # Ours from private base classes too, but not scikit-learn's plumbing.
      inherited-members: BaseEstimator, TransformerMixin, _SetOutputMixin,
        _MetadataRequester, tuple
      exclude-members: set_fit_request, set_predict_request, set_score_request,
        score_func
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    html_css_files: [book.css, explore.css, quiz.css, work.css, print.css]
    html_static_path: [book/_static]
    html_theme_options:
      # Without this a second search bar appears and the phone menu breaks.
      navbar_persistent: []
    mathjax3_config:
      # Left to match the reader's font, an equation has no known width.
      chtml: {matchFontHeight: false, scale: 1.2}
      # The bar of the usual transpose sign vanishes on a coarse screen.
      tex: {macros: {top: '\mathsf{T}'}}
      # A formula is text, not a control. Screen readers get its MathML.
      options: {menuOptions: {settings: {inTabOrder: false}}}
    # The full type of an array is long, and says less than its shape.
    napoleon_attr_annotations: false
    napoleon_custom_sections: [Differences from scikit-learn]
    napoleon_use_ivar: true
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_execution_show_tb: true
    # The default loads widget scripts from the internet.
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    # Without this the API reference drops the underscore of `coef_`.
    strip_signature_backslash: true
    # With its class before it, a method's name is too long for the contents.
    toc_object_entries_show_parents: hide

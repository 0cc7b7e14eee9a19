# IPython runs this at its start, in an environment where sentlab is installed. See sentlab/core/guide.py.
__import__("IPython").get_ipython().extension_manager.load_extension("sentlab.core.guide")

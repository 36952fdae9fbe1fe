"""Making and managing studies in the browser.

The form holds no state. Each control shows what the draft on disk has, and writes a change straight back to it.
"""

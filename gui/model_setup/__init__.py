"""The dialogs that ask what a model's files do not say."""

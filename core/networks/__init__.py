"""The pretrained networks that help to outline and to recognise parts."""

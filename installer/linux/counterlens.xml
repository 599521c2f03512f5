<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-counterlens">
    <comment>Counterlens project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="counterlens"/>
    <glob pattern="*.counterlens"/>
  </mime-type>
</mime-info>

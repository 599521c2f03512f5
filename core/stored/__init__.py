"""What users' files hold. These structs know nothing of the classes in memory, which may therefore change freely.

A struct takes its values from the attributes of the same names, and gives them back likewise. When such an attribute is
renamed, rename it here too and pin the file's key with `field(name=...)`. Any other change needs a migration.
"""

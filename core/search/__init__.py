"""The search for an evidence counterfactual (EdC): SEDC and SEDC-T."""

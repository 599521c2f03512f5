"""Borrowed attributes: a part's colour, texture and size, taken from real pictures of another class.

Ask
    `AttributeSettings(BORROWED, towards=CLASS, examples=FOLDER, parts=FILE, truth=None, donor=None)`. `examples` is a
    folder of pictures with classes or a study's folder, whose taught parts serve if `parts` is None. `towards` is
    always needed. `changes` may name some of `Examples.names`, each "up"; with none, all that apply are borrowed.
    `donor` is a `Donor.id` or a file's name; with None, the donor with the middle effect is shown.

Open
    `counterlens.core.studies.sources.open_attributes(classifier, settings)` is a task that gives `Examples`. Keep it
    while `examples.serves(classifier, settings)`, since it remembers outlines. It goes wherever a `ClassifiedPack`
    does: `AttributeExplainer`, `explain_attributes(census=)`, `explain_each` and `take_glance`.
    `Examples.counts` has the number of pictures by class index, and `Examples.names` the possible players.

List
    `Examples.donors(class_index, count, seed=, but=picture)` is a task that gives `Donor`s, each with a stable `id`, a
    `name` and a `thumbnail`. The first `DONORS` are those that a table uses.

Preview
    `AttributeExplainer.propose(towards)`, and `preview(changes, settings)` with the settings of the moment.

Read
    `AttributeExplanation.borrowing` is a `Borrowing`: `donors` and `controls`, each a `Donor` with the `outcome` of
    borrowing from it, and the one `shown` and the `control` among them. `Contribution.loan` is a `Loan`: the `part`,
    the `respect`, the spread from `low` to `high`, and the `control`'s value. `AttributeResult` puts all that into its
    sentence, notes, stills and table.
"""

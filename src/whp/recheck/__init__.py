"""The second checker, for exported proofs. It needs Python 3.11 or later, and nothing else.

It was written from the page on the proof format, and shares no code with the rest of whp, so that
a fault would have to be made twice. Copy this folder anywhere, and run `python FOLDER FILE`.

    limits        the two ways to fail, and the count of work
    terms         sorts and terms, with measurability and hashes
    theory        the definitions, the axioms and the schemas
    normal        polynomials and the normal form
    intervals     interval arithmetic
    certificates  contradictions, by logic, algebra and enclosures
    rules         inferences and claims
    reading       from a file to what it proves
    printing      statements as text
    command       the report and the exit status
"""

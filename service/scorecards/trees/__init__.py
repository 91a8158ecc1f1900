"""Split criteria and decision trees.

A tree grows a level at a time. The rows of all the nodes of a level lie end to end in one array,
so a level costs a few passes of numpy for each feature, however many nodes it has.
"""

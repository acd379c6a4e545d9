from streamer.engine.writes.intake import facts_of


def facts_for(state, events, stamps):
    """For a test that has a state and no engine, or its own stamps. Nothing is linked."""
    return state.untimed.resolve(facts_of(events, stamps), from_topic=False)

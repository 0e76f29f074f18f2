# Added rules that are given up in the middle of a log say so.
rules() {
    for number in $(seq "$1"); do
        printf '%s\n' '[[rule]]' "id = \"snag-$number\"" 'message = "thread {} has snagged"' 'near = "the loom is old"' \
            'within = 200' 'cause = "known-bug"' 'summary = "A snag."' '[[rule.fix]]' 'summary = "Oil it."'
    done >loom.toml
}
snags() { seq -f 'error: thread %g has snagged' "$1" >"$LOG"; }

rules 1; snags 50
report explain --log-only --rules loom.toml "$LOG"
holds '.notes // [] | all(contains("added rule") | not)'

snags 55
report explain --log-only --rules loom.toml "$LOG"
holds '.notes | any(test("rule snag-1 was not tried from line 51 on.* 20000 lines"))'

rules 400; snags 20
report explain --log-only --rules loom.toml "$LOG"
holds '.notes | any(test("added rules were not tried from line 14 on.* 2000000 lines"))'
report triage --rules loom.toml "$LOG"
holds '.notes | any(test(": The added rules were not tried from line 14 on"))'

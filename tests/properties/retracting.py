"""Steps that take a person's work out of force, and bring it back."""

from hypothesis.stateful import rule

from tests.properties.commands import a_person


class Retracting:
    @rule(name=a_person)
    def retract(self, name):
        """Answers to a question as the person worded it go back for a second look."""
        assert self.world.run("retract", name)
        model, number = self.model, next(self.numbers)
        works = {one for one in model.done - model.out if one.author == name}
        model.retractions |= {(one, number) for one in works}
        model.predating |= {(name, one) for one in model.done}
        questions = {one.content for one in works}
        self.totals["retracted"] += len(works)
        self.change_what_counts(seen={one for one in model.done if one.question in questions})

    @rule(name=a_person)
    def undo_a_retraction(self, name):
        """No work that was done since may stop counting. Theirs may yield to it."""
        assert self.world.run("retract", name, "--undo")
        model = self.model
        undone = {pair for pair in model.retractions - model.undone if pair[0].author == name}
        counted = model.counting(self.states)
        model.undone |= undone
        back = {work for work, _ in undone} - model.counting(self.world.states())
        model.replacements |= {(work, None) for work in back}
        returning = model.counting(self.states) - counted  # the same as work that counted already
        self.change_what_counts(seen=returning | {one for by, one in model.predating if by == name})

    @rule(name=a_person)
    def retract_and_undo_at_once(self, name):
        if not any(by == name for by, _ in self.model.predating):
            assert self.world.run("retract", name) and self.world.run("retract", name, "--undo")
            assert self.world.states() == self.states

    def change_what_counts(self, seen):
        lost = self.model.counting(self.states) - self.model.counting(self.world.states())
        self.model.replacements |= {(work, None) for work in lost}
        self.observe(seen=seen)

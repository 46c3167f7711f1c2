import FourDMem.Memory.Model

/-! # What holds after any sequence of goal, store, judge and recall -/

namespace FourDMem.Memory

theorem run_induction {P : State → Prop} {s : State} {ops : List Op} (start : P s)
    (step : ∀ s, ∀ op ∈ ops, P s → P (s.apply op)) : P (s.run ops) :=
  List.foldlRecOn ops State.apply start fun s holds op member => step s op member holds

/-! ## Goals -/

theorem goal_changes_no_kind (s : State) (goal : Plan) :
    (s.apply (.goal goal)).kindOf = s.kindOf := rfl

theorem other_plans_untouched (s : State) (op : Op) (plan : Plan) (other : plan ≠ s.plan) :
    (s.apply op).cellOf plan = s.cellOf plan := by
  funext text
  cases op <;> grind [State.apply, State.tie]

theorem inbox_note_is_good (s : State) (text : Text) (guess : Lattice4) (noGoal : s.plan = inbox)
    (new : s.cellOf inbox text = none) :
    (s.apply (.store text guess none)).kindOf inbox text = some .good := by
  simp [State.apply, State.kindOf, State.tie, State.placeFor, Cell.kind, Cell.withValence, *]

/-! ## Kinds and places -/

theorem kind_judge (c : Cell) (kind : Kind) : (c.judge kind).kind = kind := by
  cases kind <;> rfl

/-- Only an explicit judgment to the contrary changes a kind: no goal does, nor storing again. -/
theorem kind_lasts (s : State) (ops : List Op) (plan : Plan) (text : Text) (kind : Kind)
    (judged : s.kindOf plan text = some kind)
    (unopposed : ∀ op ∈ ops, ∀ other, op.Declares text other → other = kind) :
    (s.run ops).kindOf plan text = some kind := by
  refine run_induction (P := fun s => s.kindOf plan text = some kind) judged ?_
  intro s op member holds
  have agrees := unopposed op member
  obtain ⟨cell, tied, _⟩ := Option.map_eq_some_iff.1 holds
  have retied (t : Text) (c : Cell) (same : plan = s.plan → text = t → c.kind = kind) :
      (s.tie t c).kindOf plan text = some kind := by
    simp only [State.kindOf, State.tie]
    grind
  rcases op with _ | ⟨t, _, _ | k⟩ | ⟨t, k⟩
  · exact holds
  · exact retied _ _ (by rintro rfl rfl; simpa [State.placeFor, tied])
  · exact retied _ _ fun _ same => (kind_judge _ k).trans (agrees k ⟨same.symm, rfl⟩)
  · rw [State.apply]
    split
    · exact retied _ _ fun _ same => (kind_judge _ k).trans (agrees k ⟨same.symm, rfl⟩)
    · exact holds

theorem notes_stay_inside (ops : List Op) (plan : Plan) (text : Text) (cell : Cell)
    (tied : (after ops).cellOf plan text = some cell) : cell.Inside := by
  refine run_induction (P := fun s => ∀ p t c, s.cellOf p t = some c → c.Inside) (by simp) ?_
    plan text cell tied
  intro s op _ holds p t c
  have judged (c : Cell) (inside : c.Inside) (kind : Kind) : (c.judge kind).Inside :=
    (judge_changes_only_w ⟨c, inside⟩ kind).2.2.2.2
  cases op with
  | goal => exact holds p t c
  | store text guess kind =>
    have : (s.placeFor text guess).Inside := by
      have := guess.property
      cases known : s.cellOf s.plan text <;> grind [State.placeFor, Cell.Inside, Cell.withValence]
    cases kind <;> grind [State.apply, State.tie]
  | judge text kind => grind [State.apply, State.tie, Option.or_eq_some_iff]

/-! ## Recall -/

/-- A slice is the plan's own good notes, and then real matches that are good in their own plans. -/
theorem current_plan_comes_first (s : State) (r : Request) (slice : List Text)
    (recalled : s.recall r = some slice) :
    ∃ own carried, slice = own ++ carried ∧ (∀ text ∈ own, s.kindOf s.plan text = some .good) ∧
      ∀ text ∈ carried, s.kindOf s.plan text = none ∧
        ∃ plan, (plan, text) ∈ r.elsewhere ∧ s.kindOf plan text = some .good := by
  obtain ⟨own, carried, rfl, ours, theirs⟩ := List.sublist_append_iff.1 (pack_sublist recalled)
  refine ⟨own, carried, rfl, fun text shown => ?_, fun text shown => ?_⟩
  · exact of_decide_eq_true (List.mem_filter.1 (ours.subset shown)).2
  · obtain ⟨⟨plan, _⟩, member, rfl⟩ := List.mem_map.1 (theirs.subset shown)
    obtain ⟨matched, admitted⟩ := List.mem_filter.1 member
    obtain ⟨_, good, unknown⟩ := of_decide_eq_true admitted
    exact ⟨unknown, plan, matched, good⟩

theorem recall_holds_no_bad_note (ops : List Op) (r : Request) (slice : List Text)
    (recalled : (after ops).recall r = some slice) :
    ∀ text ∈ slice, (after ops).kindOf (after ops).plan text ≠ some .bad ∧
      ∃ plan, (after ops).kindOf plan text = some .good := by
  obtain ⟨own, carried, rfl, ours, theirs⟩ := current_plan_comes_first _ r slice recalled
  intro text shown
  rcases List.mem_append.1 shown with here | there
  · exact ⟨by simp [ours text here], _, ours text here⟩
  · obtain ⟨unknown, plan, _, good⟩ := theirs text there
    exact ⟨by simp [unknown], plan, good⟩

/-- With no real match elsewhere, a slice holds the plan's own good notes and nothing else. -/
theorem other_plans_need_a_match (s : State) (r : Request) (slice : List Text) (text : Text)
    (recalled : s.recall r = some slice) (unmatched : ∀ plan, (plan, text) ∉ r.elsewhere)
    (shown : text ∈ slice) : s.kindOf s.plan text = some .good := by
  obtain ⟨own, carried, rfl, ours, theirs⟩ := current_plan_comes_first s r slice recalled
  rcases List.mem_append.1 shown with here | there
  · exact ours text here
  · obtain ⟨_, plan, matched, _⟩ := theirs text there
    exact absurd matched (unmatched plan)

/-- A note that is bad in a plan is in no later slice of that plan, until it is declared good. -/
theorem bad_note_stays_hidden (before later : List Op) (text : Text) (r : Request)
    (slice : List Text)
    (bad : (after before).kindOf (after (before ++ later)).plan text = some .bad)
    (unopposed : ∀ op ∈ later, ¬op.Declares text .good)
    (recalled : (after (before ++ later)).recall r = some slice) : text ∉ slice := by
  intro shown
  have still := kind_lasts _ later _ text .bad bad fun op member other => by cases other <;> grind
  rw [show (after before).run later = after (before ++ later) from List.foldl_append.symm] at still
  exact (recall_holds_no_bad_note _ r slice recalled text shown).1 still

theorem recall_within_budget (ops : List Op) (r : Request) (kind : Kind) (slice : List Text)
    (recalled : (after ops).recall r kind = some slice) : r.tokens.reply slice ≤ r.budget :=
  pack_fits recalled

end FourDMem.Memory

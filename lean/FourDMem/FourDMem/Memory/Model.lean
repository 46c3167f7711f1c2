import FourDMem.Cell
import FourDMem.Memory.Packing

/-!
# A small model of goal, store, judge and recall

What Python works out with a model or a heuristic is an input here: the automatic judge's valence,
the room, the ranking and the token count. So the theorems hold whatever those turn out to be.
This file holds only definitions.
-/

namespace FourDMem.Memory

/-- A plan is named by its goal, so setting the same goal again resumes it. -/
abbrev Plan := String

abbrev Text := String

def inbox : Plan := "inbox"

structure State where
  plan : Plan := inbox
  /-- One text is one object, but its place, and so its kind, belong to its tie with each plan. -/
  cellOf : Plan → Text → Option Cell := fun _ _ => none
  /-- The plan under which a text was last stored. -/
  lastStored : Text → Plan := fun _ => inbox

def State.kindOf (s : State) (plan : Plan) (text : Text) : Option Kind :=
  (s.cellOf plan text).map (·.kind)

/-- What changes the state. Recall does not, so it may come between any two of these. -/
inductive Op
  | goal (plan : Plan)
  /-- `guess` is where placement and the automatic judge would put the text. -/
  | store (text : Text) (guess : Lattice4) (kind : Option Kind)
  | judge (text : Text) (kind : Kind)

/-- The operation says in so many words that `text` is of this kind. -/
def Op.Declares (text : Text) (kind : Kind) : Op → Prop
  | .goal _ => False
  | .store t _ k => t = text ∧ k = some kind
  | .judge t k => t = text ∧ k = kind

def State.tie (s : State) (text : Text) (cell : Cell) : State :=
  { s with cellOf := fun p t => if p = s.plan ∧ t = text then some cell else s.cellOf p t }

/-- A text that the plan knows stays as it is. With no goal to judge by, a new one is good. -/
def State.placeFor (s : State) (text : Text) (guess : Cell) : Cell :=
  (s.cellOf s.plan text).getD (if s.plan = inbox then guess.withValence 1 else guess)

def State.apply (s : State) : Op → State
  | .goal plan => { s with plan }
  | .store text guess kind =>
    let place := s.placeFor text guess
    { s.tie text (kind.elim place place.judge) with
      lastStored := fun t => if t = text then s.plan else s.lastStored t }
  | .judge text kind =>
    -- A note of another plan joins this one, in the room where it was last stored.
    match (s.cellOf s.plan text).or (s.cellOf (s.lastStored text) text) with
    | some place => s.tie text (place.judge kind)
    | none => s

def State.run (s : State) (ops : List Op) : State := ops.foldl State.apply s

/-- The state of a new store after these operations. -/
def after (ops : List Op) : State := State.run {} ops

structure Request where
  /-- The texts that pertain to the query, the best first. It may name any text of any plan. -/
  ranking : List Text
  tokens : Tokens Text
  budget : Nat
  /-- The real matches elsewhere, each with its plan. It is empty under `--this-goal`. -/
  elsewhere : List (Plan × Text) := []

def State.own (s : State) (r : Request) (kind : Kind) : List Text :=
  r.ranking.filter (s.kindOf s.plan · = some kind)

/-- Only good notes carry over, and only those on which the current plan has no view of its own. -/
def State.carried (s : State) (r : Request) (kind : Kind) : List Text :=
  (r.elsewhere.filter fun (plan, text) =>
    kind = .good ∧ s.kindOf plan text = some .good ∧ s.kindOf s.plan text = none).map (·.2)

def State.recall (s : State) (r : Request) (kind := Kind.good) : Option (List Text) :=
  pack r.tokens r.budget (s.own r kind ++ s.carried r kind)

end FourDMem.Memory

import Cubecut.Formula
import Cubecut.Symmetry

/-!
# The variables, their meaning, and the clauses that both formulas share

The order of declarations and clauses is that of the certificates' `grid` evidence.
-/
namespace Cubecut
open List (range)

inductive Neuron
  | hidden (p : Nat)
  | output
  deriving DecidableEq, Hashable, Inhabited

/-- `meaning` says what each stands for. -/
inductive Variable
  | on (u : Neuron) (x : Nat)
  | rises (u : Neuron) (difference : Nat × Nat)
  | parts (p x y : Nat)
  | falls (p x y : Nat)
  | agrees (m : Move) (t : Nat)
  deriving DecidableEq, Hashable, Inhabited

/-- The output unit's corners are the codes of the hidden layer. -/
def Neuron.pattern (s : Patterns) (top : Pattern) : Neuron → Pattern
  | hidden p => s p
  | output => top

open Classical in
@[simp] noncomputable def meaning (n : Nat) (s : Patterns) (top : Pattern) : Variable → Bool
  | .on u x => u.pattern s top x
  | .rises u d => ∃ x y, difference x y = d ∧ u.pattern s top x ∧ u.pattern s top y = false
  | .parts p x y => s p x != s p y
  | .falls p x y => s p x && !s p y
  | .agrees m t => AgreeBefore (bits n s) (bits n (m.apply n s)) (t + 1)

attribute [simp] Neuron.pattern

/-- The literal "plane `p` is on at `x`", or "is off". -/
abbrev isOn (p x : Nat) (on := true) : Literal Variable := (.on (.hidden p) x, on)
abbrev isOff (p x : Nat) : Literal Variable := isOn p x false

def declareUnit (u : Neuron) (n : Nat) : Formula Variable :=
  each (range (2 ^ n)) fun x => [.declare (.on u x)]

/-- Along the vector from `y` to `x`, a unit cannot both rise and fall. -/
def oneWay (u : Neuron) (x y : Nat) : Formula Variable :=
  let rises := .rises u (difference x y)
  [.declare rises,
   .clause [(.on u x, false), (.on u y, true), (rises, true)],
   .clause [(.on u x, true), (.on u y, false), (rises, false)]]

/-- Opposite corners would add nothing. -/
def asummableUnit (u : Neuron) (n : Nat) : Formula Variable :=
  each (range (2 ^ n)) fun x => each (range x) fun y =>
    if x ^^^ y = 2 ^ n - 1 then [] else oneWay u x y

@[simp] theorem holds_declareUnit : Holds value (declareUnit u n) := by simp [declareUnit]

theorem holds_oneWay (h : Asummable (u.pattern s top)) : Holds (meaning n s top) (oneWay u x y) := by
  have := fun a b => h a b x y
  simp [oneWay, -Neuron.pattern]
  grind

theorem holds_asummableUnit (h : Asummable (u.pattern s top)) :
    Holds (meaning n s top) (asummableUnit u inputs) := by
  simp [asummableUnit, holds_oneWay h]

/-- Some hidden unit is on at `x`, and off at `y`. -/
def someUnitTurnsOff (k x y : Nat) : Formula Variable :=
  (each (range k) fun p =>
    [.declare (.falls p x y),
     .clause [(.falls p x y, false), isOn p x],
     .clause [(.falls p x y, false), isOff p y]]) ++
  [.clause ((range k).map fun p => (.falls p x y, true))]

def hiddenUnits (n k : Nat) : Formula Variable :=
  each (range k) fun p => declareUnit (.hidden p) n ++ asummableUnit (.hidden p) n

theorem holds_hiddenUnits (h : ∀ p, Asummable (s p)) : Holds (meaning n s top) (hiddenUnits n k) :=
  holds_each.2 fun p _ => holds_append.2 ⟨holds_declareUnit, holds_asummableUnit (h p)⟩

/-- From bit `t` on, for `count` bits, the solution is no greater than its image under the move,
unless `differed` says that an earlier bit has settled it. Bits that the move fixes are skipped. -/
def compareFrom (n : Nat) (m : Move) (differed : List (Literal Variable)) (t : Nat) :
    (count : Nat) → Formula Variable
  | 0 => []
  | count + 1 =>
    let p := t / 2 ^ n
    let x := t % 2 ^ n
    let moved := isOn (m.plane p) (m.corner n x) (!m.negates p)
    if moved = isOn p x then compareFrom n m differed (t + 1) count else
      .declare (.agrees m t) ::
      .clause (differed ++ [moved, isOff p x]) ::
      .clause (differed ++ [moved, (.agrees m t, true)]) ::
      .clause (differed ++ [isOff p x, (.agrees m t, true)]) ::
      compareFrom n m [(.agrees m t, false)] (t + 1) count

theorem holds_compareFrom (least : LexLe length (bits n s) (bits n (m.apply n s)))
    (within : t + count ≤ length)
    (earlier : (differed.any fun l => meaning n s top l.1 == l.2) ∨
      AgreeBefore (bits n s) (bits n (m.apply n s)) t) :
    Holds (meaning n s top) (compareFrom n m differed t count) := by
  induction count generalizing t differed with
  | zero => simp [compareFrom]
  | succ count ih =>
    have ordered := least t (by omega)
    have next : AgreeBefore (bits n s) (bits n (m.apply n s)) (t + 1) ↔
        AgreeBefore (bits n s) (bits n (m.apply n s)) t ∧ bits n s t = bits n (m.apply n s) t := by
      grind [AgreeBefore]
    simp only [bits, Move.apply] at ordered next
    simp only [compareFrom, holds_ite, holds_declare, holds_clause, List.any_append]
    refine ⟨fun fixed => ih (by omega) ?_, fun _ => ⟨?_, ?_, ?_, ih (by omega) ?_⟩⟩
    all_goals generalize differed.any _ = settled at earlier ⊢
    · simp at fixed
      simp [fixed] at next
      grind
    all_goals cases sign : m.negates (t / 2 ^ n) <;> simp [sign] at ordered next ⊢ <;> grind

/-- The move makes the first `planes` planes no smaller. -/
def leastUnder (n : Nat) (m : Move) (planes : Nat) : Formula Variable :=
  compareFrom n m [] 0 (planes * 2 ^ n)

theorem holds_leastUnder (least : LexLe (k * 2 ^ n) (bits n s) (bits n (m.apply n s)))
    (le : planes ≤ k) : Holds (meaning n s top) (leastUnder n m planes) :=
  holds_compareFrom least (by simpa using Nat.mul_le_mul_right _ le) (by simp [AgreeBefore])

end Cubecut

import Cubecut.Clauses
import Cubecut.Networks

/-! # The formula for the width: it is satisfiable if `k` hidden units compute the function -/
namespace Cubecut
open Std Lean.Grind
open List (range)

/-- The literal "the output is 1 for this code", or "is 0". Bit `p` of a code is hidden unit `p`. -/
abbrev answers (code : Nat) (answer : Bool) : Literal Variable := (.on .output code, answer)

/-- If the output falls from `x` to `y`, some hidden unit does. -/
def someUnitFalls (f : BooleanFunction n) (k x y : Nat) : Formula Variable :=
  if f (corner n x) = some true ∧ f (corner n y) = some false then someUnitTurnsOff k x y else []

/-- The output never falls if a hidden unit turns on, or does so instead of the next one. -/
def orderedOutput (k : Nat) : Formula Variable :=
  each (range (2 ^ k)) fun code => each (range k) fun p =>
    if code.testBit p then [] else
      .clause [answers code false, answers (code ||| 2 ^ p) true] ::
      if code.testBit (p + 1) then
        [.clause [answers code false, answers (code ^^^ 2 ^ p ^^^ 2 ^ (p + 1)) true]]
      else []

/-- With no units on but the code's, the output is at most the code's; and the reverse. -/
def meetsTargets (f : BooleanFunction n) (k : Nat) : Formula Variable :=
  let corners target := (range (2 ^ n)).filter fun x => f (corner n x) = some target
  let ones := corners true
  let zeros := corners false
  each (range (2 ^ k)) fun code =>
    (each ones fun x =>
      [.clause (((range k).filter (!code.testBit ·)).map (isOn · x) ++ [answers code true])]) ++
    each zeros fun x =>
      [.clause (((range k).filter (code.testBit ·)).map (isOff · x) ++ [answers code false])]

/-- The symmetry turns the function into itself, or into its complement. -/
def keepsTargets (f : BooleanFunction n) (g : Symmetry) (negated : Bool) : Bool :=
  (range (2 ^ n)).all fun x => f (corner n (g.image n x)) = (f (corner n x)).map (· ^^ negated)

def widthFormula (f : BooleanFunction n) (k : Nat) : Formula Variable :=
  hiddenUnits n k ++
  (each (range (2 ^ n)) fun x => each (neighbours n x) fun y =>
    if x < y then someUnitFalls f k x y ++ someUnitFalls f k y x else []) ++
  declareUnit .output k ++ (if k ≤ 8 then asummableUnit .output k else []) ++
  orderedOutput k ++
  meetsTargets f k ++
  each (Symmetry.all n) fun g =>
    if keepsTargets f g false then leastUnder n (.turn g false) (min 2 k)
    else if keepsTargets f g true then leastUnder n (.turn g true) (min 2 k)
    else []

variable {R : Type} [CommRing R] [LE R] [LT R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R]
  {n : Nat} {f : BooleanFunction n} {weight : Nat → R}

/-- Negating every unit reverses the order of the corners, and keeps the weights. -/
theorem NormalForm.turn (h : NormalForm f k weight s) (keeps : keepsTargets f g negated) :
    NormalForm f k weight ((Move.turn g negated).apply n s) where
  asummable := Move.asummable _ h.asummable
  nonnegative := h.nonnegative
  descending := h.descending
  separates x hx y hy one zero := by
    simp only [keepsTargets, List.all_eq_true, List.mem_range, decide_eq_true_eq] at keeps
    have fx := one ▸ keeps x hx
    have fy := zero ▸ keeps y hy
    simp only [Move.apply, Move.plane, Move.corner, Move.negates]
    cases negated
    · simpa using h.separates _ g.image_lt _ g.image_lt fx fy
    · have := h.separates _ g.image_lt _ g.image_lt fy fx
      have := weigh_not k weight (s · (g.image n x))
      have := weigh_not k weight (s · (g.image n y))
      simp only [Bool.xor_true]
      grind

open Classical in
/-- An output unit: on for each code that weighs as much as some corner with target 1. -/
noncomputable def top (f : BooleanFunction n) (k : Nat) (weight : Nat → R) (s : Patterns) :
    Pattern := fun code =>
  ∃ x < 2 ^ n, f (corner n x) = some true ∧ weigh k weight (s · x) ≤ weigh k weight code.testBit

theorem top_monotone (le : weigh k weight a.testBit ≤ weigh k weight b.testBit) :
    top f k weight s a → top f k weight s b := by
  simp only [top, decide_eq_true_eq]
  exact fun ⟨x, hx, one, below⟩ => ⟨x, hx, one, by grind⟩

theorem top_asummable : Asummable (top f k weight s) := by
  intro x y u v same on off
  have affine : weigh k weight x.testBit + weigh k weight v.testBit =
      weigh k weight u.testBit + weigh k weight y.testBit :=
    sum_parallelogram (fun (p : Fin k) bit => if bit then weight p else 0) same
  have : ¬weigh k weight x.testBit ≤ weigh k weight y.testBit := fun le => by
    simp [top_monotone le on] at off
  exact top_monotone (by grind)

namespace NormalForm

theorem holds_someUnitFalls (h : NormalForm f k weight s) (hx : x < 2 ^ n) (hy : y < 2 ^ n) :
    Holds (meaning n s output) (someUnitFalls f k x y) := by
  refine holds_ite.2 ⟨fun ⟨one, zero⟩ => ?_, by simp⟩
  have := h.separates x hx y hy one zero
  have := weigh_le (k := k) (a := (s · x)) (b := (s · y)) h.nonnegative
  simp [someUnitTurnsOff]
  grind

theorem holds_orderedOutput (h : NormalForm f k weight s) :
    Holds (meaning n s (top f k weight s)) (orderedOutput k) := by
  simp only [orderedOutput, holds_each, holds_ite, holds_clause, holds_nil, List.mem_range,
    implies_true, true_and, and_true, Bool.not_eq_true]
  intro code small p lt off
  have implies {other} (le : weigh k weight code.testBit ≤ weigh k weight other.testBit) :
      [answers code false, answers other true].any fun l =>
        meaning n s (top f k weight s) l.1 == l.2 := by
    have := top_monotone (f := f) (s := s) le
    simp
    grind
  refine ⟨implies (weigh_le h.nonnegative (by grind)), fun next => implies ?_⟩
  have inside : p + 1 < k := (Nat.pow_lt_pow_iff_right (by decide)).1 <|
    Nat.lt_of_le_of_lt (Nat.ge_two_pow_of_testBit next) small
  let rest q := code.testBit q && q != p + 1
  rw [weigh_turn_on weight (a := rest) (b := code.testBit) inside (by grind) (by grind),
    weigh_turn_on weight (a := rest) (b := Nat.testBit _) lt (by grind) (by grind)]
  have := h.descending p
  grind

theorem holds_meetsTargets (h : NormalForm f k weight s) :
    Holds (meaning n s (top f k weight s)) (meetsTargets f k) := by
  simp only [meetsTargets, holds_each, holds_append, List.mem_filter, List.mem_range,
    decide_eq_true_eq]
  refine fun code _ => ⟨fun x ⟨hx, one⟩ => ?_, fun y ⟨hy, zero⟩ => ?_⟩
  · have (subset : ∀ p < k, s p x → code.testBit p) : top f k weight s code := by
      simp only [top, decide_eq_true_eq]
      exact ⟨x, hx, one, weigh_le h.nonnegative subset⟩
    simp
    grind
  · have (subset : ∀ p < k, code.testBit p → s p y) : top f k weight s code = false := by
      simp only [top, decide_eq_false_iff_not]
      rintro ⟨x, hx, one, below⟩
      have := h.separates x hx y hy one zero
      have := weigh_le h.nonnegative subset
      grind
    simp
    grind

theorem satisfiable (h : NormalForm f k weight s) : (widthFormula f k).Satisfiable := by
  obtain ⟨s, h, least⟩ := exists_least n k h
  refine ⟨meaning n s (top f k weight s), ?_⟩
  simp only [widthFormula, holds_append, holds_each, holds_ite, holds_nil, holds_declareUnit,
    List.mem_range, implies_true, and_true, and_assoc]
  refine ⟨holds_hiddenUnits h.asummable, ?edges, fun _ => holds_asummableUnit top_asummable,
    h.holds_orderedOutput, h.holds_meetsTargets, ?symmetries⟩
  case edges =>
    intro x hx y near _
    have hy := lt_of_mem_neighbours hx near
    exact ⟨h.holds_someUnitFalls hx hy, h.holds_someUnitFalls hy hx⟩
  case symmetries =>
    refine fun g _ => ⟨fun keeps => ?_, fun _ keeps => ?_⟩ <;>
      exact holds_leastUnder (least _ (h.turn keeps)) (by omega)

end NormalForm

theorem widthAtLeast_of_unsatisfiable [DecidableLT R] (h : ¬(widthFormula f k).Satisfiable) :
    WidthAtLeast R f (k + 1) := fun net computes => Nat.lt_of_not_le fun few =>
  let ⟨_, _, normal⟩ := net.normalForm computes few
  h normal.satisfiable

end Cubecut

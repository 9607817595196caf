import Cubecut.Corners
import Cubecut.Relaxation

/-!
# A trained network is right: a tree splits the cube into faces, and each leaf is bounded or listed

The trees are written as in the certificates' `branching` evidence. They are only advice: a face
that its bound does not settle is split further, down to its corners if need be.
-/
namespace Cubecut
variable {n : Nat}

abbrev Face (n : Nat) := Fin n → Option Bool

abbrev Face.Has (face : Face n) (x : Corner n) : Prop := ∀ j, face j ≠ some !x j

def Face.fix (face : Face n) (j : Nat) (side : Bool) : Face n :=
  fun i => if i = j then some side else face i

theorem Face.Has.fix {face : Face n} (h : face.Has x) (j : Nat) :
    (face.fix j false).Has x ∨ (face.fix j true).Has x := by
  by_cases lt : j < n
  · cases side : x ⟨j, lt⟩
    · exact .inl fun i => by grind [Face.fix]
    · exact .inr fun i => by grind [Face.fix]
  · exact .inl fun i => by grind [Face.fix]

/-- Two tests of a property of corners: one over a face, which may fail, and one at a corner. -/
structure Judge (P : Corner n → Prop) where
  over : Face n → Bool
  holdsAt : Corner n → Bool
  over_sound : ∀ face, over face → ∀ x, face.Has x → P x
  holdsAt_sound : ∀ x, holdsAt x → P x

namespace Judge
variable {P : Corner n → Prop} (judge : Judge P)

/-- Split on each of these inputs that is free, unless it `bounds` and that settles the face. -/
def exhaust (bounds : Bool) (face : Face n) : List (Fin n) → Bool
  | [] =>
    let sides := Vector.ofFn face
    sides.all (·.isSome) && judge.holdsAt fun j => sides[j].getD false
  | j :: rest =>
    if (face j).isSome then exhaust bounds face rest else
      bounds && judge.over face ||
        exhaust bounds (face.fix j false) rest && exhaust bounds (face.fix j true) rest

theorem exhaust_sound (h : judge.exhaust bounds face inputs) (has : face.Has x) : P x := by
  induction inputs generalizing face with
  | nil =>
    simp [exhaust] at h
    refine cast (congrArg P (funext fun j => ?_)) (judge.holdsAt_sound _ h.2)
    have fixed := h.1 j j.isLt
    have := has j
    cases side : face j <;> simp_all
  | cons j rest ih =>
    simp only [exhaust] at h
    split at h
    · exact ih h has
    · simp only [Bool.or_eq_true, Bool.and_eq_true] at h
      obtain ⟨-, settled⟩ | ⟨lower, upper⟩ := h
      · exact judge.over_sound face settled x has
      · exact (has.fix j).elim (ih lower) (ih upper)

/-- In preorder: an input to split on, from 1; or 0 for a leaf to bound, or -1 for one to list. -/
def walk : List Int → List (Face n) → Bool
  | node :: tree, face :: waiting =>
    if 0 < node then
      walk tree (face.fix (node.toNat - 1) false :: face.fix (node.toNat - 1) true :: waiting)
    else judge.exhaust (node == 0) face (List.finRange n) && walk tree waiting
  | _, waiting => waiting.isEmpty

theorem walk_sound (h : judge.walk tree waiting) (has : ∃ face ∈ waiting, face.Has x) : P x := by
  fun_induction walk judge tree waiting with
  | case1 node _ face _ _ ih =>
    simp only [List.mem_cons, exists_eq_or_imp] at has ih
    exact ih h (or_assoc.1 (has.imp_left (·.fix _)))
  | case2 _ _ _ _ _ ih =>
    simp only [Bool.and_eq_true, List.mem_cons, exists_eq_or_imp] at h has
    exact has.elim (judge.exhaust_sound h.1) (ih h.2)
  | case3 => grind

end Judge

def basis : Nat → List Rat
  | 0 => [1]
  | k + 1 => 0 :: basis k

theorem dot_basis : dot (basis k) y = y.getD k 0 := by
  induction k generalizing y <;> cases y <;> simp_all [basis, dot] <;> grind

/-- The floor shows that the outputs meet this target. -/
def Readout.shows (floor : Floor) (k outputs : Nat) : Readout → Bool → Bool
  | above threshold, true => threshold < floor (basis k)
  | above threshold, false => -threshold ≤ floor (scale (-1) (basis k))
  | largest, true => (List.range outputs).all fun j =>
    let lead := floor (addScaled (-1) (basis j) (basis k))
    j == k || if j < k then 0 < lead else 0 ≤ lead
  | largest, false => true

theorem Readout.meets_of_shows {readout : Readout} (below : Floor.IsBelow floor y)
    (h : readout.shows floor k outputs target) : readout.Meets y k outputs target := by
  have own := below (basis k)
  have negated := below (scale (-1) (basis k))
  have lead j := below (addScaled (-1) (basis j) (basis k))
  simp only [dot_addScaled, dot_scale, dot_basis] at own negated lead
  cases readout <;> cases target <;> simp only [shows, Meets, List.all_eq_true] at h ⊢
  · grind
  · grind
  · intro j lt
    have := lead j
    have := h j (List.mem_range.2 lt)
    grind

instance {readout : Readout} : Decidable (readout.Meets y k outputs target) := by
  cases readout <;> cases target <;> unfold Readout.Meets <;> infer_instance

instance {model : Model n} : Decidable (model.RightAt targets x k) := by
  unfold Model.RightAt
  infer_instance

/-- Output `k` has this target nowhere on the face. -/
abbrev Targets.Never (targets : Targets n) (face : Face n) (k : Fin targets.functions.length)
    (target : Bool) : Prop :=
  ∀ u, Face.Has (fun j => face targets.support[j]) u → targets.functions[k] u ≠ some target

def Model.inputRange (model : Model n) : Option Bool → Range
  | some side => let value := if side then 1 else model.off; ⟨value, value⟩
  | none => ⟨min model.off 1, max model.off 1⟩

def Model.judge (model : Model n) (targets : Targets n)
    (outputs : List (Fin targets.functions.length)) :
    Judge fun x => ∀ k ∈ outputs, model.RightAt targets x k where
  over face :=
    let asked := (outputs.flatMap fun k => [(k, false), (k, true)]).filter
      fun (k, target) => ¬targets.Never face k target
    let settles floor := asked.all fun (k, target) =>
      model.readout.shows floor k targets.functions.length target
    asked.isEmpty || withFloor settles
      (boxFloor ((List.finRange n).map fun j => model.inputRange (face j))) model.layers
  holdsAt x :=
    let y := model.outputs x
    outputs.all fun k => (targets.functions[k] fun j => x targets.support[j]).all fun target =>
      model.readout.Meets y k targets.functions.length target
  over_sound face h x has k mem target wanted := by
    extract_lets asked settles at h
    have isAsked : (k, target) ∈ asked := by
      refine List.mem_filter.2 ⟨by cases target <;> simpa, decide_eq_true fun never => ?_⟩
      exact never _ (fun j => has _) wanted
    have used := (Bool.or_eq_true _ _ ▸ h).resolve_left (by grind)
    obtain ⟨floor, settled, below⟩ := exists_floor used <| boxFloor_isBelow (List.finRange n)
      (value := fun j => if x j then 1 else model.off) fun j => by
        have := has j
        rcases side : face j with _ | _ | _ <;> grind [inputRange]
    refine Readout.meets_of_shows ?_ (List.all_eq_true.1 settled _ isAsked)
    simpa [Model.outputs, List.finRange, Function.comp_def] using below
  holdsAt_sound x h k mem target wanted := by
    have := List.all_eq_true.1 h k mem
    rw [wanted] at this
    simpa using this

/-- One tree for all outputs, or one for each. -/
def Model.follows (model : Model n) (targets : Targets n) : List (List Int) → Bool
  | [tree] => (model.judge targets (List.finRange _)).walk tree [fun _ => none]
  | trees => (List.finRange _).all fun k =>
    (model.judge targets [k]).walk (trees.getD k []) [fun _ => none]

theorem Model.right_of_trees {model : Model n} (trees : List (List Int))
    (h : model.follows targets trees) : model.Right targets := by
  intro x k
  have whole : ∃ face ∈ [fun _ => none], Face.Has face x := by simp [Face.Has]
  unfold follows at h
  split at h
  · exact Judge.walk_sound _ h whole k (List.mem_finRange k)
  · exact Judge.walk_sound _ (List.all_eq_true.1 h k (List.mem_finRange k)) whole k (by simp)

theorem Model.not_right {model : Model n} (number : Nat)
    (h : ¬∀ k, model.RightAt targets (corner n number) k) : ¬model.Right targets :=
  fun right => h (right _)

end Cubecut
